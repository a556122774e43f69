extends RefCounted
## Time against size as an SVG, on log scales from 100 to 100,000 points and 0.01 to 1,000 ms.

const FRAME := """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 380" \
font-family="sans-serif" font-size="13">
<rect width="720" height="380" fill="#fff"/>
%s</svg>
"""
const TEXT := '<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>\n'
const LINE := '<polyline points="%s" fill="none" stroke="%s" stroke-width="%d"/>\n'
const COLOURS := ["#1565c0", "#c62828", "#6d6d6d"]


## Each series is a name and its (points, milliseconds).
static func svg(series: Dictionary) -> String:
	var body := TEXT % [345, 368, "middle", "#222", "Control points"]
	for time in ["0.01", "0.1", "1", "10", "100", "1000"]:
		var at := _place(Vector2(100, float(time)))
		body += _line([Vector2(100, float(time)), Vector2(100000, float(time))], "#ddd", 1)
		body += TEXT % [at.x - 8, at.y + 4, "end", "#222", time + " ms"]
	for count in [100, 1000, 10000, 100000]:
		var at := _place(Vector2(count, 0.01))
		body += _line([Vector2(count, 0.01), Vector2(count, 1000)], "#ddd", 1)
		body += TEXT % [at.x, at.y + 18, "middle", "#222", count]
	for index in series.size():
		var points: Array = series.values()[index]
		var end := _place(points[-1])
		body += _line(points, COLOURS[index], 3)
		body += TEXT % [end.x + 8, end.y + 4, "start", COLOURS[index], series.keys()[index]]
	return FRAME % body


static func _place(point: Vector2) -> Vector2:
	return Vector2(80 + 177 * log(point.x / 100) / log(10), 330 - 60 * log(point.y * 100) / log(10))


static func _line(points: Array, colour: String, width: int) -> String:
	var places := points.map(_place).map(func(at): return "%.0f,%.0f" % [at.x, at.y])
	return LINE % [" ".join(places), colour, width]
