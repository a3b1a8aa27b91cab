"""Long runs of generated inputs."""
