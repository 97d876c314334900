"""What the Snakefile needs while it is parsed; nothing here imports a numerical library."""
