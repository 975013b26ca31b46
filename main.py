"""FusionSight: live RGB-D object recognition. Run `python main.py --help`."""

if __name__ == "__main__":
    from app.cli import main

    main()
