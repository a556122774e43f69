@tool
extends "res://tests/support/suite.gd"
## A change of a collision body's properties leaves the geometry alone.

const Towns := preload("res://tests/support/towns.gd")


class Ground:
	extends Node3D
	var questions := 0

	func get_height(at: Vector3) -> float:
		questions += 1
		return 0.01 * at.x


func _is_solid(at: Vector3, mask: int) -> bool:
	var query := PhysicsRayQueryParameters3D.create(at + Vector3.UP * 5, at - Vector3.UP * 5, mask)
	return not get_viewport().find_world_3d().direct_space_state.intersect_ray(query).is_empty()


func test_a_new_collision_layer_neither_drapes_a_road_nor_meshes_anything_again() -> void:
	var ground: Ground = add(Ground.new())
	var values := {
		terrain_mode = MeshSpline.TERRAIN_NODE, terrain_node = ground, collision_enabled = true
	}
	var network: SplineNetwork = add(Towns.crossroads("", values))
	await physics_frames(6)
	await edits_pause()
	var changes := []
	for mesh in network.get_junction_meshes() + [network.get_child(0).mesh]:
		mesh.changed.connect(func(): changes.append("a mesh"))
	ground.questions = 0
	for road: MeshSpline in network.get_children():
		road.collision_layer = 4
	await edits_pause()
	await physics_frames(3)
	check_eq([ground.questions, changes], [0, []])
	for at in [Vector3(0.3, 0, 0.2), Vector3(30, 0, 0.2)]:
		check_eq([_is_solid(at, 4), _is_solid(at, 1)], [true, false])
