@tool
extends EditorProperty
## Edits a point's length, which follows the spline's until its box is ticked or its value changed.

## The stored value that means "use the spline's".
const INHERIT := -1.0
const INHERITED_OPACITY := 0.6

var box := CheckBox.new()
var slider := EditorSpinSlider.new()

var _spline: Node


func _init(spline: Node = null) -> void:
	_spline = spline
	box.tooltip_text = "Give this point its own value. Without one, it has the spline's."
	box.toggled.connect(_on_toggled)
	slider.flat = true
	slider.step = 0.001
	slider.max_value = 10.0
	slider.allow_greater = true
	slider.suffix = "m"
	slider.size_flags_horizontal = SIZE_EXPAND_FILL
	slider.value_changed.connect(_on_value_changed)
	var row := HBoxContainer.new()
	row.add_child(box)
	row.add_child(slider)
	add_child(row)
	add_focusable(slider)


func _update_property() -> void:
	if not is_instance_valid(_spline):
		return
	var own: float = get_edited_object().get(get_edited_property())
	var is_own := own >= 0.0
	box.set_pressed_no_signal(is_own)
	slider.set_value_no_signal(own if is_own else _spline.get(get_edited_property()))
	slider.modulate.a = 1.0 if is_own else INHERITED_OPACITY


func _on_toggled(is_own: bool) -> void:
	emit_changed(get_edited_property(), slider.value if is_own else INHERIT)


func _on_value_changed(value: float) -> void:
	emit_changed(get_edited_property(), value)
