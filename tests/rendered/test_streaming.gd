@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func test_a_hose_that_moves_every_frame_is_written_in_place() -> void:
	var hose: PipeSpline = add(Splines.with_children(Splines.bare_pipe(), Splines.ELBOW))
	var uploads := []
	hose.mesh.changed.connect(func(): uploads.append(true))
	for step in 40:
		hose.get_child(2).position.z += 0.02
		await hose.rebuilt
		await frames()
		check(hose.mesh.get_aabb().end.z >= hose.get_child(2).position.z - 1e-5)
	check(uploads.size() < 20, str(uploads.size()))
	var fresh: PipeSpline = own(hose.duplicate())
	fresh.rebuild()
	check_eq(mesh_bytes(hose.mesh), mesh_bytes(fresh.mesh))
	await edits_pause()
	check_eq(hose.mesh.get_aabb(), fresh.mesh.get_aabb())
