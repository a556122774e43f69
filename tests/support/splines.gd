@tool
extends RefCounted
## Short ways to set up splines in tests.

const ELBOW: Array[Vector3] = [Vector3.ZERO, Vector3(2, 0, 0), Vector3(2, 0, 2)]


static func with_children(spline: Node3D, positions, point_class = Node3D) -> Node3D:
	for position in positions:
		var point = point_class.new()
		point.position = position
		spline.add_child(point, true)
		point.owner = spline
	return spline


static func bare_pipe(points = []) -> PipeSpline:
	var pipe := PipeSpline.new()
	pipe.connectors_enabled = false
	pipe.points = PackedVector3Array(points)
	return pipe


## An array whose size is the number of builds from now on.
static func builds_of(spline: Node) -> Array:
	var builds := []
	spline.rebuilt.connect(func(): builds.append(Engine.get_process_frames()))
	return builds


## Saves a node as a scene file and returns the path.
static func save(root: Node, file: String) -> String:
	var scene := PackedScene.new()
	root.name = "Root"
	scene.pack(root)
	ResourceSaver.save(scene, "res://%s.tscn" % file)
	return "res://%s.tscn" % file


static func open(path: String) -> Node:
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()


static func packed(root: Node) -> PackedScene:
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	root.name = "Root"
	scene.pack(root)
	root.free()
	return scene


static func instance_of(mesh: Mesh, transform := Transform3D.IDENTITY) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.transform = transform
	return instance


static func box(size: Vector3) -> BoxMesh:
	var mesh := BoxMesh.new()
	mesh.size = size
	return mesh


static func square(half: float) -> PackedVector2Array:
	return [Vector2(-half, -half), Vector2(half, -half), Vector2(half, half), Vector2(-half, half)]


static func sweep(polygon: PackedVector2Array) -> SplineSweep:
	var layer := SplineSweep.new()
	layer.profile = SplineProfile.new()
	layer.profile.polygon = polygon
	return layer


static func styled(layers: Array, points = []) -> MeshSpline:
	var spline := MeshSpline.new()
	spline.style = SplineStyle.new()
	spline.style.layers.assign(layers)
	spline.points = PackedVector3Array(points)
	return spline


static func road(points) -> MeshSpline:
	return styled([SplineRoad.new()], points)


## The children that a spline has made for itself, of one class.
static func hidden(spline: Node, type: String) -> Array:
	var is_hidden := func(child): return child.is_class(type) and child not in spline.get_children()
	return spline.get_children(true).filter(is_hidden)


static func block(size: Vector3, position: Vector3, type = StaticBody3D) -> PhysicsBody3D:
	var body: PhysicsBody3D = type.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	body.add_child(shape)
	body.position = position
	return body


static func tiles(models: Array, mode := SplineTiles.MODE_BEND) -> SplineTiles:
	var layer := SplineTiles.new()
	layer.templates.assign(models)
	layer.mode = mode
	return layer


static func template(source: Resource) -> SplineTemplate:
	var model := SplineTemplate.new()
	model.source = source
	return model


static func car() -> VehicleBody3D:
	var made: VehicleBody3D = block(Vector3(1.6, 0.4, 3), Vector3.ZERO, VehicleBody3D)
	made.mass = 400
	for corner in [Vector2(-1, -1), Vector2(1, -1), Vector2(-1, 1), Vector2(1, 1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(corner.x * 0.9, 0, corner.y * 1.3)
		wheel.use_as_steering = corner.y > 0
		wheel.use_as_traction = true
		wheel.suspension_stiffness = 50
		wheel.damping_relaxation = 2
		wheel.damping_compression = 1.8
		made.add_child(wheel)
	return made


## A fill whose children are the walls of its room, and a crate.
static func fill_in_room(size: Vector3) -> PipeFill:
	var fill := PipeFill.new()
	fill.size = size
	for side in 6:
		var way := Basis.IDENTITY[side % 3] * (1 if side < 3 else -1)
		var slab := (size + Vector3.ONE) * (Vector3.ONE - way.abs()) + way.abs()
		fill.add_child(block(slab, way * (size + Vector3.ONE) / 2))
	fill.add_child(block(Vector3.ONE * 2, Vector3(3, 1 - size.y / 2, 1 - size.z / 2)))
	return fill


## The corner of a wall that is 0.2 m thick and 1 m high. Its arms are 1 m long.
static func corner_piece() -> PackedScene:
	var root := Node3D.new()
	root.add_child(
		instance_of(box(Vector3(1.1, 1, 0.2)), Transform3D(Basis(), Vector3(0.45, 0, 0)))
	)
	root.add_child(
		instance_of(box(Vector3(0.2, 1, 0.9)), Transform3D(Basis(), Vector3(0, 0, 0.55)))
	)
	return packed(root)
