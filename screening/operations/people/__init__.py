"""Everything held on one person: finding it, handing it over, and erasing it."""
