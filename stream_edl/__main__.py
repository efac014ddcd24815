"""`python -m stream_edl` is the `stream-edl` command."""

from stream_edl.cli.main import main

if __name__ == "__main__":
    main()
