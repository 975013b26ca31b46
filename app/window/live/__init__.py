"""What surrounds the pictures: side panels, the notice and the status bar."""
