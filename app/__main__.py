"""`python -m app`, which is how a background job starts from a checkout or an installation."""

from app.cli import main

if __name__ == "__main__":
    main()
