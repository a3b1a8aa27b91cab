"""What a host must do: contract section 7."""
