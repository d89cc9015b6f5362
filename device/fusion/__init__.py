"""Where the wearer is in the site, from late fixes and odometry."""
