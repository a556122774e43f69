@tool
extends Control
## A card for each of the demo's scenes.

const Card := preload("card.gd")
const Catalogue := preload("catalogue.gd")
const CARD: PackedScene = preload("card.tscn")

## Coming back from a scene finds its card still chosen.
static var _chosen: String = Catalogue.SCENES.keys()[0]


func _ready() -> void:
	for key: String in Catalogue.SCENES:
		var card: Card = CARD.instantiate()
		card.present(key)
		card.pressed.connect(_open.bind(key))
		%Cards.add_child(card)
		if key == _chosen and not Engine.is_editor_hint():
			card.grab_focus()


func _open(key: String) -> void:
	_chosen = key
	get_tree().change_scene_to_file(Catalogue.scene_path(key))
