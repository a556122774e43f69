@tool
extends RefCounted
## What the buttons of a PipeFill do, each as one undo step.

const Copies := preload("../style/copies.gd")
const Presets := preload("../presets.gd")
const SceneSelection := preload("../scene_selection.gd")
const Step := preload("../history/step.gd")

## The size of a new keep-out box, in metres.
const KEEP_OUT_SIZE := Vector3(1.4, 2.3, 1.4)
## How far Fit to Room looks for walls, in metres.
const WALL_SEARCH_DISTANCE := 40.0
## In metres. Rays start above the fill's origin, which may lie exactly on the floor.
const RAY_LIFT := 0.1
## Each side is looked for with a square of this many rays each way.
const RAYS_ACROSS := 9
## A side is the furthest surface that this fraction of its rays reach. Doors and windows let fewer
## through, and columns and beams stop fewer than the rest.
const WALL_SHARE := 0.3
## Each round spreads its rays over the box that the last one found.
const FIT_ROUNDS := 3
## A fitted box is rounded to this many metres, so that its numbers are readable.
const FIT_SNAP := 0.001


static func try_another_seed(fill: PipeFill) -> void:
	var step := Step.new()
	step.watch(fill)
	fill.seed += 1
	step.commit("Try Another Seed")


static func make_editable(fill: PipeFill) -> void:
	var step := Step.new()
	step.watch(fill)
	step.watch_children(fill if fill.owner == null else fill.get_parent())
	SceneSelection.select([fill.make_editable()])
	step.commit("Make Pipes Editable")


static func add_outlet(fill: PipeFill) -> void:
	_add(fill, PipeOutlet.new(), "Add Outlet")


static func add_keep_out(fill: PipeFill) -> void:
	var box := BoxShape3D.new()
	box.size = KEEP_OUT_SIZE
	var holder := CollisionShape3D.new()
	holder.shape = box
	var area := Area3D.new()
	area.name = "KeepOut"
	area.collision_layer = 0
	area.collision_mask = 0
	area.position.y = (KEEP_OUT_SIZE.y - fill.size.y) / 2
	area.add_child(holder, true)
	_add(fill, area, "Add Keep-Out Box")


## Moves each side of the box to the wall, floor or ceiling on that side, if there is one.
static func fit_to_room(fill: PipeFill) -> void:
	var step := Step.new()
	step.watch(fill)
	var low := -fill.size / 2
	var high := fill.size / 2
	var spread := AABB(Vector3.UP * RAY_LIFT, Vector3.ZERO)
	for each in FIT_ROUNDS:
		for axis in 3:
			low[axis] = _wall_position(fill, spread, axis, -1.0)
			high[axis] = _wall_position(fill, spread, axis, 1.0)
		spread = AABB(low, high - low)
	fill.size = (high - low).snappedf(FIT_SNAP)
	fill.position += fill.basis * ((low + high) / 2).snappedf(FIT_SNAP)
	step.commit("Fit PipeFill to Room")


## Gives default kits to a fill that the user has just created, and stands it on the floor.
static func set_defaults(fill: PipeFill) -> void:
	fill.kits = [
		Copies.copy_if_preset(Presets.get_preset("kits/industrial_steel.tres")),
		Copies.copy_if_preset(Presets.get_preset("kits/copper_plumbing.tres")),
	]
	fill.position.y += fill.size.y / 2


## Where one side is along an axis, in the fill's space. The rays start across `spread`, level with
## the fill's middle. With nothing to hit, the side stays where it is.
static func _wall_position(fill: PipeFill, spread: AABB, axis: int, way: float) -> float:
	var depths: Array[float] = []
	for ray in RAYS_ACROSS * RAYS_ACROSS:
		var fractions := Vector3.ZERO
		fractions[(axis + 1) % 3] = (ray % RAYS_ACROSS + 0.5) / RAYS_ACROSS
		fractions[(axis + 2) % 3] = (floorf(float(ray) / RAYS_ACROSS) + 0.5) / RAYS_ACROSS
		var start := spread.position + spread.size * fractions
		start[axis] = (Vector3.UP * RAY_LIFT)[axis]
		var from := fill.to_global(start)
		var to := from + fill.global_basis[axis] * way * WALL_SEARCH_DISTANCE
		var query := PhysicsRayQueryParameters3D.create(from, to, fill.obstacle_mask)
		var hit := fill.get_world_3d().direct_space_state.intersect_ray(query)
		if not hit.is_empty():
			depths.append(fill.to_local(hit.position)[axis] * way)
	if depths.size() < WALL_SHARE * RAYS_ACROSS * RAYS_ACROSS:
		return way * fill.size[axis] / 2
	depths.sort()
	return way * depths[int((1.0 - WALL_SHARE) * depths.size())]


static func _add(fill: PipeFill, node: Node3D, action: String) -> void:
	var step := Step.new()
	step.watch_children(fill)
	fill.add_child(node, true)
	for each: Node in [node] + node.get_children():
		each.owner = EditorInterface.get_edited_scene_root()
	SceneSelection.select([node])
	step.commit(action)
