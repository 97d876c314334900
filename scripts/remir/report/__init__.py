"""Figure style, claims, the reproduction check and the HTML page."""
