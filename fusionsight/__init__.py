"""FusionSight: live RGB-D object recognition. Importing this changes nothing in the process."""
