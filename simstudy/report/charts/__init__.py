"""The kinds of plot that a study's grid can call for. Call them inside `house_style`."""
