from pip._internal import pyodide_distribution


def _find_all_candidates(self, project_name, _plain=PackageFinder.find_all_candidates):
    """Adds Pyodide's wheel where neither an index nor --find-links has a compiled one for this platform."""
    is_new = project_name not in self._all_candidates
    candidates = _plain(self, project_name)
    if is_new and not any(one.locked or pyodide_distribution.is_compiled(one.link) for one in candidates):
        links = pyodide_distribution.find_links(project_name, self._link_collector.session, bool(self.index_urls))
        candidates += self.evaluate_links(self.make_link_evaluator(project_name), links)
    return candidates


def _get_applicable_candidates(self, candidates, _plain=CandidateEvaluator.get_applicable_candidates):
    """There is no compiler, so a compiled wheel comes before a newer source archive."""
    fitting = _plain(self, candidates)
    compiled = [one.version for one in fitting if pyodide_distribution.is_compiled(one.link)]
    return [one for one in fitting if one.link.is_wheel or one.version <= max(compiled)] if compiled else fitting


PackageFinder.find_all_candidates = _find_all_candidates
CandidateEvaluator.get_applicable_candidates = _get_applicable_candidates
