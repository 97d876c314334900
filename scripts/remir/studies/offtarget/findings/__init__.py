"""Our own methods: the seeds that act, the direct targets, and the genes that respond with the reason for each."""
