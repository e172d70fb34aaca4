"""What `tcc app` runs: Streamlit, on the app of a checkout or of a wheel."""

import sys
from pathlib import Path

from streamlit.web.cli import main

package = Path(__file__).resolve().parent
# A wheel carries the app inside this package. Streamlit reads .streamlit/config.toml beside the script.
script = next(path for path in (package / "app" / "app.py", package.parent / "app.py") if path.exists())
main(["run", str(script), *sys.argv[1:]], prog_name="streamlit")
