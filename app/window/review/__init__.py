"""Looking through what a project holds and correcting it; importing and exporting."""
