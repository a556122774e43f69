@tool
extends EditorPlugin
## The Splineworks entry in Project Settings > Plugins.
