"""The ten-split protocol of the Washington RGB-D Object dataset."""
