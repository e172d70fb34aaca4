"""What `tcc app` runs: Streamlit, kept from the outside before it takes its first request."""

import sys
from pathlib import Path

from streamlit.web.cli import main

from tcc_ui import network

package = Path(__file__).resolve().parent
# A wheel carries the app inside this package. Streamlit reads .streamlit/config.toml beside the script.
script = next(path for path in (package / "app" / "app.py", package.parent / "app.py") if path.exists())
network.stop_address_lookups()
main(["run", str(script), *sys.argv[1:]], prog_name="streamlit")
