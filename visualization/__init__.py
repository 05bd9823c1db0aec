"""The live page. Start it with `solara run visualization/app.py` or `itinerant app`."""
