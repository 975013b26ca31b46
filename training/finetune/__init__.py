"""Back-propagation, stage by stage. Start reading at stages.py."""
