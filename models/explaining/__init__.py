"""Why one result is faster than another, and the chips' ratings."""
