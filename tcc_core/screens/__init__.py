"""The screens of a visit, as a small web application. `tcc collect` serves it alone, and the app serves it too."""
