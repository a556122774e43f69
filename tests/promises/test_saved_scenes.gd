@tool
extends "res://tests/support/suite.gd"
## Scenes and resources saved with a release open whole.

const Api := preload("api.gd")
const SavedFile := preload("saved_file.gd")


func test_each_loads_with_the_same_values_and_shape() -> void:
	for file: SavedFile in SavedFile.all():
		var frozen := file.frozen()
		check(frozen.has_section("."), "run `cargo xtask record-api` to freeze " + file.path)
		for fault: String in SavedFile.differences(frozen, await file.read(self)):
			check(false, "%s: %s" % [file.path, fault])


func test_every_listed_class_and_property_is_in_one() -> void:
	var saved := {}
	for file: SavedFile in SavedFile.all():
		var frozen := file.frozen()
		for section in frozen.get_sections():
			var type: String = frozen.get_value(section, "class", "")
			saved[type] = true
			for key in frozen.get_section_keys(section):
				saved["%s.%s" % [type, key]] = true
	for line in Api.promised():
		var member := line.get_slice(" ", 1).trim_suffix(":")
		var is_object := line.begins_with("class ") and ClassDB.can_instantiate(member)
		if is_object or line.begins_with("property "):
			check(member in saved, member + " is in no saved scene, or only at its default")


func test_a_lost_value_or_another_shape_is_noticed() -> void:
	var file := SavedFile.new(SavedFile.FOLDER + "/0.1.0/pipes.tscn")
	var tamperings := {
		"[Bundle] parallel_angle is lost": func(root): root.get_node("Bundle").parallel_angle = 0,
		"[Main] route_step was": func(root): root.get_node("Main").route_step += 0.01,
		"[Cable shape] area was": func(root): root.get_node("Cable").radius *= 1.1,
		"[Main shape] frames was": func(root): root.get_node("Main/A").position.y += 0.1,
		"[Bundle shape] placements was": func(root): root.get_node("Floor").free(),
	}
	for text: String in tamperings:
		var faults := SavedFile.differences(file.frozen(), await file.read(self, tamperings[text]))
		check(faults.any(func(fault): return fault.begins_with(text)), text)


func test_finer_triangles_are_the_same_shape() -> void:
	var file := SavedFile.new(SavedFile.FOLDER + "/0.1.0/styles.tscn")
	var refine := func(root): root.get_node("Track").max_segment_length = 0.2
	var faults := SavedFile.differences(file.frozen(), await file.read(self, refine))
	check_eq(faults, ["[Track] max_segment_length was 1.5, and is 0.2"])
