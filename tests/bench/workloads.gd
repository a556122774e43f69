extends RefCounted
## The inputs that the speed figures are measured on.

const Splines := preload("res://tests/support/splines.gd")


static func stairs(count: int) -> PackedVector3Array:
	var points := PackedVector3Array([Vector3.ZERO])
	for step in count - 1:
		points.append(points[-1] + [Vector3.RIGHT, Vector3.UP, Vector3.FORWARD][step % 3] * 2)
	return points


## Its stairs fold back every 200 m, so that no size runs out of precision.
static func long_pipe(count: int) -> PipeSpline:
	var spline := PipeSpline.new()
	spline.connectors_enabled = false
	var points := stairs(count).slice(0, count)
	for index in count:
		var point := points[index]
		points[index] = Vector3(
			pingpong(point.x, 200), pingpong(point.y, 200), pingpong(point.z, 200)
		)
	spline.points = points
	return spline


static func pipe() -> PipeSpline:
	var spline := PipeSpline.new()
	spline.connectors_enabled = false
	for position in stairs(200):
		var point := Node3D.new()
		point.position = position
		spline.add_child(point)
	return spline


static func pieces() -> PipeSpline:
	var assembled := pipe()
	assembled.kit = load("res://common/pipe_kit/pipe_kit.tres")
	return assembled


static func circle(radius: float, sides: int) -> PackedVector2Array:
	return range(sides).map(func(side): return Vector2.from_angle(TAU * side / sides) * radius)


static func rail_profile() -> PackedVector2Array:
	var right := [[0.07, 0], [0.07, 0.02], [0.01, 0.04], [0.01, 0.11], [0.04, 0.12], [0.04, 0.16]]
	var polygon := PackedVector2Array(right.map(func(point): return Vector2(point[0], point[1])))
	for index in range(5, -1, -1):
		polygon.append(polygon[index] * Vector2(-1, 1))
	return polygon


static func helix(count: int) -> PackedVector3Array:
	return range(count).map(
		func(i): return Vector3(10 * cos(0.11 * i), 0.02 * i, 10 * sin(0.11 * i))
	)


## A closed circuit of 1,000 points 5 m apart, with hills, and turns down to a 40 m radius.
static func road() -> MeshSpline:
	var outline := Curve3D.new()
	for step in 4001:
		var angle := TAU * step / 4000.0
		var radius := 560 + 130 * sin(5 * angle) + 32 * sin(13 * angle)
		outline.add_point(Vector3(radius * cos(angle), 12 * sin(7 * angle), radius * sin(angle)))
	var length := outline.get_baked_length()
	var spline := MeshSpline.new()
	spline.points = range(1000).map(
		func(i): return outline.sample_baked(length * i / 1000) * 5000 / length
	)
	spline.closed = true
	spline.width = 12
	spline.style = SplineStyle.new()
	spline.style.layers = [SplineRoad.new()]
	spline.style.layers[0].width_subdivisions = 8
	return spline


## The circuit of `road`, in a preset style.
static func circuit(preset: String) -> MeshSpline:
	var spline := road()
	spline.style = load("res://addons/splineworks/presets/styles/%s.tres" % preset)
	return spline


## The circuit as a road 16 m wide, with collision, in chunks of 50 m.
static func highway() -> MeshSpline:
	var spline := circuit("road")
	spline.width = 16
	spline.chunk_length = 50
	spline.collision_enabled = true
	return spline


## 500 bent tiles of about 600 vertices on a winding, climbing path.
static func tiles() -> MeshSpline:
	var model := CylinderMesh.new()
	model.radial_segments = 20
	model.rings = 23
	var layer := SplineTiles.new()
	layer.templates = [SplineTemplate.new()]
	layer.templates[0].source = model
	layer.templates[0].forward_axis = SplineTemplate.AXIS_PLUS_Y
	var spline := MeshSpline.new()
	spline.points = range(80).map(
		func(i): return Vector3(10 * i, 3 * sin(i * 0.4), 14 * sin(i * 0.8))
	)
	layer.tile_length = spline.get_length() / 500
	spline.style = SplineStyle.new()
	spline.style.layers = [layer]
	return spline


## Hills 5 m high under the whole of the road, with a vertex to the metre.
static func hills() -> StaticBody3D:
	var map := HeightMapShape3D.new()
	map.map_width = 1537
	map.map_depth = 1537
	var heights := map.map_data
	for index in heights.size():
		heights[index] = 5 * sin(0.03 * (index % 1537)) * cos(0.02 * (index / 1537))
	map.map_data = heights
	var body := StaticBody3D.new()
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = map
	return body


## Tiles whose vertices are not in rings along the path.
static func spheres() -> MeshSpline:
	var model := SphereMesh.new()
	model.radial_segments = 32
	model.rings = 16
	return Splines.styled([Splines.tiles([model])], helix(456))


## The point of an endless road with this number. They are 10 m apart.
static func endless_point(index: int) -> Vector3:
	return Vector3(40 * sin(0.07 * index), 4 * sin(0.11 * index), -10 * index)


## A kilometre of it, with guard rails and collision.
static func endless() -> MeshSpline:
	var styles := ["road", "guard_rail"].map(
		func(name): return load("res://addons/splineworks/presets/styles/%s.tres" % name)
	)
	var spline := Splines.styled(styles, range(101).map(endless_point))
	spline.width = 8
	spline.chunk_length = 50
	spline.independent_chunks = true
	spline.collision_enabled = true
	return spline


## A model of 20,000 vertices on a fifth of a winding loop.
static func snake() -> MeshSpline:
	var model := CapsuleMesh.new()
	model.height = 10
	model.radial_segments = 64
	model.rings = 101
	var layer := SplineDeform.new()
	layer.template = Splines.template(model)
	layer.template.forward_axis = SplineTemplate.AXIS_PLUS_Y
	layer.to_ratio = 0.2
	var point := func(i):
		return Vector3(8 + sin(2.1 * i), sin(i), 0).rotated(Vector3.UP, TAU * i / 9)
	var spline := Splines.styled([layer], range(9).map(point))
	spline.closed = true
	return spline


## A road of points 5 m apart, with 30 m between its turns, in independent chunks of 100 m.
static func spiral(count: int, uses_children: bool) -> MeshSpline:
	var spline := MeshSpline.new()
	spline.style = load("res://addons/splineworks/presets/styles/road.tres")
	spline.chunk_length = 100
	spline.independent_chunks = true
	var points := PackedVector3Array()
	var angle := 0.0
	for index in count:
		var radius := 60 + 30 * angle / TAU
		points.append(Vector3(radius * cos(angle), 0, radius * sin(angle)))
		angle += 5 / radius
	if uses_children:
		return Splines.with_children(spline, points, SplinePoint)
	spline.points = points
	return spline


## Pipes that are each a branch of the one before.
static func chain(count: int) -> PipeSpline:
	var pipes := []
	for index in count:
		var way := Vector3.UP if index % 2 else Vector3.RIGHT
		pipes.append(Splines.with_children(PipeSpline.new(), [way, way * 2, way * 3]))
		if index > 0:
			pipes[-2].get_child(1).add_child(pipes[-1])
	return pipes[0]


## A hose that hangs between two points.
static func hose() -> PipeSpline:
	var spline := PipeSpline.new()
	spline.connectors_enabled = false
	spline.radius = 0.03
	spline.sides = 8
	spline.sag = 0.25
	return Splines.with_children(spline, [Vector3.ZERO, Vector3(3, 0, 0)], SplinePoint)


## 200 pipes with flanges, end pieces and a valve. Every other one is a branch of the one before.
static func room() -> SplineManager:
	var manager := SplineManager.new()
	for index in 100:
		var host := _fitted_pipe(
			[Vector3.ZERO, Vector3(2, 0, 0), Vector3(4, 0, 0), Vector3(4, 2, 0)]
		)
		host.position = Vector3(index % 5 * 6, 0, index / 5 * 1.5)
		var branch := _fitted_pipe([Vector3(0, 1, 0), Vector3(0, 2, 0), Vector3(-1.5, 2, 0)])
		branch.radius = 0.06
		branch.get_child(0).fitting = SplinePoint.FITTING_VALVE
		host.get_child(1).add_child(branch)
		manager.add_child(host)
	return manager


## A closed room 30 m across, with 150 crates and pillars, and two walls that each have one door.
static func clutter() -> StaticBody3D:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var boxes := [
		AABB(Vector3(10, 0, 0), Vector3(0.3, 6, 27)), AABB(Vector3(20, 0, 3), Vector3(0.3, 6, 27))
	]
	for axis in 3:
		var slab := AABB(Vector3.ZERO, Vector3(30, 6, 30))
		for start in [-1, slab.size[axis]]:
			slab.position[axis] = start
			slab.size[axis] = 1
			boxes.append(slab)
	for index in 150:
		var corner := Vector3(random.randf_range(2, 26), 0, random.randf_range(2, 26))
		boxes.append(AABB(corner, Vector3(1.2, random.randf_range(1, 6), 1.2)))
	var body := StaticBody3D.new()
	for box in boxes:
		var shape := CollisionShape3D.new()
		shape.shape = BoxShape3D.new()
		shape.shape.size = box.size
		shape.position = box.get_center()
		body.add_child(shape)
	return body


## A room of 16 by 4 by 12 m with a crate in it, and its fill.
static func filled_room(count: int, scale := 1.0) -> PipeFill:
	var fill := Splines.fill_in_room(Vector3(16 * scale, 4, 12 * scale))
	fill.count = count
	return fill


static func _fitted_pipe(positions: Array) -> PipeSpline:
	var spline := PipeSpline.new()
	spline.start_piece = PipeSpline.END_WALL_PLATE
	spline.end_piece = PipeSpline.END_BLIND_FLANGE
	return Splines.with_children(spline, positions, SplinePoint)


## A pattern of two models, with a corner piece bent to each of 1,000 corners.
static func walls() -> MeshSpline:
	var layer := Splines.tiles(
		[Splines.box(Vector3(0.2, 1, 2)), Splines.box(Vector3(0.3, 1.2, 0.3))]
	)
	layer.order = SplineTiles.ORDER_SEQUENCE
	layer.corner_template = Splines.corner_piece()
	var spline := Splines.styled(
		[layer], range(1002).map(func(i): return Vector3(9 * i, 0, i % 2 * 6))
	)
	spline.curve_type = MeshSpline.CURVE_LINEAR
	return spline


## The rail, as it twists, narrows and turns into a round bar.
static func shaped() -> MeshSpline:
	var layer := Splines.sweep(rail_profile())
	layer.end_profile = Splines.sweep(circle(0.1, 12)).profile
	for property in ["twist", "scale_x"]:
		layer.set(property, Curve.new())
		layer.get(property).add_point(Vector2(0, 1))
		layer.get(property).add_point(Vector2(1, 0.5))
	return Splines.styled([layer], helix(2000))


## A lake with a winding shore of 10,000 points.
static func area(thickness := 0.0) -> MeshSpline:
	var layer := SplineArea.new()
	layer.thickness = thickness
	var shore := func(index: int) -> Vector3:
		var angle := TAU * index / 10000
		var radius := 1000 + 200 * sin(7 * angle) + 20 * sin(301 * angle)
		return Vector3(cos(angle), 0, sin(angle)) * radius
	var spline := Splines.styled([layer], range(10000).map(shore))
	spline.curve_type = MeshSpline.CURVE_LINEAR
	spline.closed = true
	return spline


static func slab() -> MeshSpline:
	return area(0.5)
