"""Fitting the sensors' mountings and the camera's stamp offset to a recording."""
