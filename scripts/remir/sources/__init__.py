"""The downloader and the clients of remote services."""
