"""What a package must hold: contract section 8."""
