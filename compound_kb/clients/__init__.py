"""One module or package for each agent client, and what they share. `tables/clients.py` lists them."""
