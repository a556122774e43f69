@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const PATH := "res://reimported.glb"


func test_a_model_that_is_imported_again_updates_its_splines() -> void:
	await _import(1)
	var spline: MeshSpline = add(Splines.styled([Splines.tiles([load(PATH)])], Splines.ELBOW))
	check_near(spline.mesh.get_aabb().size.y, 1, 0.001)
	await _import(3)
	check_near(spline.mesh.get_aabb().size.y, 3, 0.001)


func _import(height: float) -> void:
	var model := own(Splines.instance_of(Splines.box(Vector3(0.2, height, 1))))
	model.name = "Model"
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_scene(model, state)
	document.write_to_filesystem(state, PATH)
	var files := EditorInterface.get_resource_filesystem()
	files.update_file(PATH)
	files.reimport_files([PATH])
	await frames(3)
