"""The one form of every bound, what each theorem says, and how both are shown."""
