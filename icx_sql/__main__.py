from .cli import main

main(prog_name="icx-sql")
