"""Tables, plots, figures and the HTML report."""
