"""The local web app in which findings are corrected, and the model learns from them."""
