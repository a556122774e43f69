@tool
extends Button
## One scene in the gallery.

const Catalogue := preload("catalogue.gd")


# Not on mouse_entered, which a resting mouse causes before the cards are laid out.
func _gui_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		grab_focus()


func present(key: String) -> void:
	# A new scene has none until this project has been opened to photograph it.
	if ResourceLoader.exists(Catalogue.thumbnail_path(key)):
		($Rows/Picture as TextureRect).texture = load(Catalogue.thumbnail_path(key))
	($Rows/Title as Label).text = Catalogue.SCENES[key][0]
	($Rows/Line as Label).text = Catalogue.SCENES[key][1]
