@tool
extends Node
## Spreads long work over frames, and shows how far it has got once it is slow enough to notice.

## How long work runs before the editor gets to draw a frame.
const FRAME_MSEC := 50
## How long work runs before the dialog appears, so that quick jobs do not flash it.
const DIALOG_DELAY_MSEC := 250
## In pixels, before the editor's scale.
const MIN_WIDTH := 360.0

var cancelled := false
var is_running := false
var dialog := AcceptDialog.new()
var bar := ProgressBar.new()

var _label := Label.new()
var _began_msec := 0
var _drew_msec := 0


func _init() -> void:
	var box := VBoxContainer.new()
	box.custom_minimum_size.x = MIN_WIDTH * EditorInterface.get_editor_scale()
	_label.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	box.add_child(_label)
	box.add_child(bar)
	dialog.ok_button_text = "Cancel"
	dialog.confirmed.connect(cancel)
	dialog.canceled.connect(cancel)
	dialog.add_child(box)
	add_child(dialog)


func _exit_tree() -> void:
	cancel()


## False if other work is still running.
func begin(title: String) -> bool:
	if is_running:
		return false
	is_running = true
	cancelled = false
	dialog.title = title
	_began_msec = Time.get_ticks_msec()
	_drew_msec = _began_msec
	return true


## Await this before each piece of work. False once the user has cancelled.
func step(subject: String, fraction: float) -> bool:
	_label.text = subject
	bar.ratio = fraction
	if not cancelled and Time.get_ticks_msec() - _drew_msec >= FRAME_MSEC:
		if not dialog.visible and Time.get_ticks_msec() - _began_msec >= DIALOG_DELAY_MSEC:
			dialog.popup_centered()
		await get_tree().process_frame
		_drew_msec = Time.get_ticks_msec()
	return not cancelled


func cancel() -> void:
	cancelled = true


func end() -> void:
	is_running = false
	dialog.hide()


func report(title: String, text: String) -> void:
	var message := AcceptDialog.new()
	message.title = title
	message.dialog_text = text
	message.confirmed.connect(message.queue_free)
	message.canceled.connect(message.queue_free)
	add_child(message)
	message.popup_centered()
