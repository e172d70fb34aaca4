"""What was said: transcripts, the recogniser that makes them, and the measures and embeddings of their words."""
