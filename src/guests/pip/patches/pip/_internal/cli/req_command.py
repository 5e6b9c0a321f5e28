def _get_requirements(self, *args, _plain=RequirementCommand.get_requirements):
    """Another copy of pip would hide this one, which is fitted to the sandbox."""
    requirements = _plain(self, *args)
    if self.name != "install" or not any(one.name == "pip" for one in requirements):
        return requirements
    logger.info("Requirement already satisfied: pip (it is part of this sandbox)")
    return [one for one in requirements if one.name != "pip"]


RequirementCommand.get_requirements = _get_requirements
