@tool
extends "res://tests/support/suite.gd"
## Reads the F1 help as the editor shows it.

const Api := preload("res://tests/promises/api.gd")
const PLACEHOLDER := "There is currently no description"


func test_every_public_class_and_member_has_help() -> void:
	for type: String in Api.classes():
		var page := await _page(type)
		check(_is_described(page, "Inherits:"), type + " has no help")
		for heading: String in _headings(type):
			check(_is_described(page, heading), "%s has no help at %s" % [type, heading])
		for markup in ["`", "[code]", "[/", "&lt;", "&amp;"]:
			check(markup not in page, "%s shows %s" % [type, markup])


func test_missing_help_is_noticed() -> void:
	var page := await _page("SplinePoint")
	for heading in ["● FITTING_NONE = ", "● FITTING_GAUGE = ", "get_size() getter", "Inherits:"]:
		var help := _help_at(page, heading)
		check(_is_described(page, heading), heading)
		check(not _is_described(page.replace(help + "\n", ""), heading), heading)
		check(not _is_described(page.replace(help, "\t" + PLACEHOLDER), heading), heading)
	check(not _is_described(page, "get_nothing() getter"))


func _page(type: String) -> String:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	await frames(2)
	for help in editor.find_children(type, "EditorHelp", true, false):
		var label: RichTextLabel = help.find_children("*", "RichTextLabel", true, false)[0]
		return label.get_parsed_text().replace("\u00a0", " ")
	return ""


## For each member, text that is in its heading and no other.
func _headings(type: String) -> Array:
	var headings := []
	var accessors := []
	for property: Dictionary in Api.properties(type):
		var getter := ClassDB.class_get_property_getter(type, property.name)
		headings.append("%s() getter" % getter)
		accessors += [getter, ClassDB.class_get_property_setter(type, property.name)]
	for member: Dictionary in Api.methods(type) + Api.signals(type):
		if member.name not in accessors:
			headings.append(" %s(" % member.name)
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		headings.append("● %s = " % constant)
	return headings


func _is_described(page: String, heading: String) -> bool:
	var help := _help_at(page, heading)
	return help.begins_with("\t") and "●" not in help and PLACEHOLDER not in help


## The first line with any text after a heading.
func _help_at(page: String, heading: String) -> String:
	var lines := Array(page.split("\n")).filter(func(line): return line.strip_edges() != "")
	for index in lines.size() - 1:
		if heading in lines[index] and ("●" in lines[index] or lines[index].begins_with(heading)):
			return lines[index + 1]
	return ""
