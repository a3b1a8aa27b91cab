"""What every layer shares: messages, cases, findings, settings and users' documents."""
