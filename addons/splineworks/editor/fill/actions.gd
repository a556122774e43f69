@tool
extends RefCounted
## What the buttons of a PipeFill do, each as one undo step.

const Copies := preload("../style/copies.gd")
const Presets := preload("../presets.gd")
const SceneSelection := preload("../scene_selection.gd")
const Step := preload("../history/step.gd")

const DOORWAY := Vector3(1.4, 2.3, 1.4)
## How far a new fill looks for the walls of its room.
const REACH := 40.0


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
	box.size = DOORWAY
	var holder := CollisionShape3D.new()
	holder.shape = box
	var area := Area3D.new()
	area.name = "KeepOut"
	area.collision_layer = 0
	area.collision_mask = 0
	area.position.y = (DOORWAY.y - fill.size.y) / 2
	area.add_child(holder, true)
	_add(fill, area, "Add Keep-Out Box")


## Moves each side of the box to the collider that is straight out from its middle, if there is one.
static func fit_to_room(fill: PipeFill) -> void:
	var step := Step.new()
	step.watch(fill)
	var space := fill.get_world_3d().direct_space_state
	var sides: PackedVector3Array = [-fill.size / 2, fill.size / 2]
	var eye := fill.to_global(Vector3.UP * 0.1)
	for side in 6:
		var way := Basis.IDENTITY[side % 3] * (1.0 if side >= 3 else -1.0)
		var far := eye + fill.global_basis * way * REACH
		var hit := space.intersect_ray(
			PhysicsRayQueryParameters3D.create(eye, far, fill.obstacle_mask)
		)
		if not hit.is_empty():
			sides[int(side >= 3)][side % 3] = fill.to_local(hit.position)[side % 3]
	fill.size = (sides[1] - sides[0]).snappedf(0.001)
	fill.position += fill.basis * ((sides[0] + sides[1]) / 2).snappedf(0.001)
	step.commit("Fit PipeFill to Room")


## For a fill that the user has just created.
static func start(fill: PipeFill) -> void:
	fill.kits = [
		Copies.own(Presets.get_preset("kits/industrial_steel.tres")),
		Copies.own(Presets.get_preset("kits/copper_plumbing.tres")),
	]
	fill.position.y += fill.size.y / 2


static func _add(fill: PipeFill, node: Node3D, action: String) -> void:
	var step := Step.new()
	step.watch_children(fill)
	fill.add_child(node, true)
	for each: Node in [node] + node.get_children():
		each.owner = EditorInterface.get_edited_scene_root()
	SceneSelection.select([node])
	step.commit(action)
