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


## Moves each side of the box to the collider that is straight out from its middle, if there is one.
static func fit_to_room(fill: PipeFill) -> void:
	var step := Step.new()
	step.watch(fill)
	var low := -fill.size / 2
	var high := fill.size / 2
	for axis in 3:
		low[axis] = _wall_position(fill, -Basis.IDENTITY[axis], low)[axis]
		high[axis] = _wall_position(fill, Basis.IDENTITY[axis], high)[axis]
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


## Where a ray from the fill's middle hits a collider, or else `fallback`. All in the fill's space.
static func _wall_position(fill: PipeFill, direction: Vector3, fallback: Vector3) -> Vector3:
	var from := fill.to_global(Vector3.UP * RAY_LIFT)
	var to := from + fill.global_basis * direction * WALL_SEARCH_DISTANCE
	var query := PhysicsRayQueryParameters3D.create(from, to, fill.obstacle_mask)
	var hit := fill.get_world_3d().direct_space_state.intersect_ray(query)
	return fallback if hit.is_empty() else fill.to_local(hit.position)


static func _add(fill: PipeFill, node: Node3D, action: String) -> void:
	var step := Step.new()
	step.watch_children(fill)
	fill.add_child(node, true)
	for each: Node in [node] + node.get_children():
		each.owner = EditorInterface.get_edited_scene_root()
	SceneSelection.select([node])
	step.commit(action)
