@tool
extends RefCounted
## One value that changes while the mouse drags, and ends as one undo step or as none.

const Junctions := preload("junctions.gd")
const Points := preload("points.gd")

const KEPT_ON_PROMOTION: Array[StringName] = [
	&"name",
	&"top_level",
	&"transform",
	&"visible",
	&"unique_name_in_owner",
	&"editor_description",
	&"gizmo_extents",
]

var _spline: Node3D
var _target: Node3D
var _property: StringName
var _original: Variant
## When the property is an array: its working copy, and the element that changes.
var _array: Variant
var _index: int
var _moves_point: bool
## The plain node that `_target` has taken the place of.
var _replaced: Node3D


## Edits "position" (in the spline's space) or an override of a point. With an index of -1, edits
## a property of the spline.
func _init(spline: Node3D, index: int, property: StringName) -> void:
	_spline = spline
	_target = spline
	_property = property
	_index = index
	_moves_point = index >= 0 and property == &"position"
	if index >= 0 and Points.uses_array(spline):
		_property = &"points" if _moves_point else Points.ARRAYS[property]
		if not _moves_point:
			_array = Points.full_array(spline, property)
	elif index >= 0:
		_target = Points.nodes(spline)[index]
		if property != &"position" and _target is not SplinePoint:
			_promote()
	_original = _target.get(_property)


func show(value: Variant) -> void:
	if _moves_point:
		_spline.set_point_position(_index, value)
		return
	if _array != null:
		_array[_index] = value
		value = _array.duplicate()
	_target.set(_property, value)


func commit(action: String) -> void:
	if _target.get(_property) == _original:
		cancel()
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, _spline)
	if _replaced == null:
		history.add_do_property(_target, _property, _target.get(_property))
		history.add_undo_property(_target, _property, _original)
	else:
		# Not replace_by itself: the editor complains of a step that takes its own node away.
		history.add_do_method(get_script(), &"_swap", _replaced, _target)
		history.add_do_reference(_target)
		history.add_undo_method(get_script(), &"_swap", _target, _replaced)
		history.add_undo_reference(_replaced)
	history.commit_action(false)


func cancel() -> void:
	if is_instance_valid(_target):
		_target.set(_property, _original)
		if _replaced != null:
			_swap(_target, _replaced)
			_target.free()
	elif _replaced != null:
		_replaced.free()


func _promote() -> void:
	_replaced = _target
	_target = SplinePoint.new()
	for property in KEPT_ON_PROMOTION:
		if property in _replaced:
			_target.set(property, _replaced.get(property))
	for key in _replaced.get_meta_list():
		_target.set_meta(key, _replaced.get_meta(key))
	_swap(_replaced, _target)


static func _swap(old: Node3D, new: Node3D) -> void:
	var pipes := Junctions.pipes_ending_in(old)
	old.replace_by(new, true)
	for pipe in pipes:
		if pipe.end_point == old:
			pipe.end_point = new
	if new.is_inside_tree():
		EditorInterface.get_selection().add_node(new)
