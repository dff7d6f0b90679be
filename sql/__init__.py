"""The method, as SQL templates. `README.md` says how to read them."""
