extends RefCounted
## Writes small maps. Nodes are numbered from 1, and are metres east and north of the origin.

const TEE := [Vector2(-100, 0), Vector2(0, 0), Vector2(100, 0), Vector2(0, 80)]


## Each way is its nodes and then its tags. Returns the path.
static func write(nodes: Array, ways: Array, rest := "", file := "town.osm") -> String:
	var lines := PackedStringArray(["<osm>"])
	for index in nodes.size():
		var degrees := [index + 1, nodes[index].y / 110574.3, nodes[index].x / 111319.5]
		lines.append("<node id='%d' lat='%.8f' lon='%.8f'/>" % degrees)
	for index in ways.size():
		lines.append("<way id='%d'>" % (index + 1))
		for node in ways[index][0]:
			lines.append("<nd ref='%d'/>" % node)
		var tags: Dictionary = ways[index][1].duplicate()
		if "railway" not in tags:
			tags.merge({highway = "residential"})
		for key in tags:
			lines.append("<tag k='%s' v='%s'/>" % [key, tags[key].xml_escape(true)])
		lines.append("</way>")
	var saved := FileAccess.open("user://" + file, FileAccess.WRITE)
	saved.store_string("\n".join(lines) + rest + "</osm>")
	return "user://" + file


static func tee(side_tags := {}, rest := "") -> String:
	var main := {name = "High Street"}
	return write(TEE, [[[1, 2], main], [[2, 3], main], [[2, 4], side_tags]], rest)


## Crooked streets 80 m apart, each of a way for every block.
static func grid(count: int) -> String:
	var nodes := []
	var ways := []
	for index in count * count:
		var cell := Vector2i(index % count, int(index / float(count)))
		nodes.append(Vector2(cell) * 80 + Vector2(sin(index * 1.7), cos(index * 2.3)) * 9)
		for axis in 2:
			if cell[axis] > 0:
				var street := "%d %d %d" % [axis, cell[1 - axis], cell[axis] >> 2]
				ways.append([[index + 1 - [1, count][axis], index + 1], {name = street}])
	return write(nodes, ways, "", "grid%d.osm" % count)
