"""What a diagram says, apart from the tool that renders it."""
