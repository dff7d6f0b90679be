"""The method, as SQL templates. `docs/architecture.md` says how to read them."""
