# How far a LiDAR saw in each direction: a coarse range image along the axes of the enclosing message's frame.
# Rows are equal steps of slope (rise over horizontal distance), lowest first. Columns are equal steps of
# bearing from -pi to pi. A sensor without such a view leaves the image empty.

float64 height         # m, of the sensor above the floor
float64 lowest_slope   # at the lower edge of the first row
float64 highest_slope  # at the upper edge of the last row
uint32 columns
uint16[] ranges        # cm of horizontal distance, row by row; 0 where nothing came back
