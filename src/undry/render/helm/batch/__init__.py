"""Many releases of one chart in one helm process.

Helm renders the first release itself, as ever. One added template, the driver, then does for every release what Helm
does: it joins the values, and runs the chart's templates on them. A batch counts only if the driver's values and bytes
for the first release are Helm's own.
"""
