package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Answer implements engine.Runner.
func (r *Runner) Answer(ctx context.Context, inputs *workflow.Inputs, question workflow.Question) (answer workflow.Answer) {
	paths, err := r.paths(inputs, "", question.NameNode)
	if err == nil && question.Kind == workflow.JobXML {
		return r.readJobXML(ctx, paths, question.Path)
	}
	if question.Kind == "hadoop:conf" {
		answer.Value, err = r.site.setting(question.Path)
	} else if err == nil {
		err = r.outwait(ctx, nil, func() (err error) {
			answer.Value, err = evaluate(ctx, paths, question)
			return err
		})
	}
	if err != nil {
		// A wrong "false" would send the run down the wrong branch, so only "not there" is an answer.
		answer.Fault = model.Faultf(model.SeverityFailed, "EL_ERROR", "%s('%s'): %v", question.Kind, question.Path, err)
		if fault := action.Classify(err); fault.Severity == model.SeverityTransient {
			answer.Fault.Severity, answer.Fault.Code = fault.Severity, fault.Code
		}
	}
	return answer
}

func (r *Runner) readJobXML(ctx context.Context, paths action.Paths, location string) workflow.Answer {
	file, err := paths.Resource(ctx, location)
	var data []byte
	if err == nil {
		err = r.outwait(ctx, nil, func() (err error) {
			data, err = file.ReadAll(ctx, xmltree.MaxFileSize)
			return err
		})
	}
	if err != nil {
		return workflow.Answer{Fault: action.Classify(fmt.Errorf("read the job-xml %s: %w", location, err))}
	}
	conf, problems := oozie.ReadConfiguration(file.OnDisk(), data)
	if problems != nil {
		return workflow.Answer{Fault: model.Faultf(model.SeverityError, "JA007", "%v", problems)}
	}
	return workflow.Answer{Properties: conf}
}

func evaluate(ctx context.Context, paths action.Paths, question workflow.Question) (any, error) {
	if question.Kind == "hcat:exists" && !coordinator.IsPartition(question.Path) {
		return nil, errors.New("it takes a URI that begins with hcat://")
	}
	if question.Path == "" {
		return nil, errors.New("the path is empty")
	}
	path, err := paths.Data(question.Path)
	if err != nil {
		return nil, err
	}
	if question.Kind == "fs:exists" {
		matches, err := path.Glob(ctx)
		if errors.Is(err, storage.ErrTooManyMatches) {
			return true, nil
		}
		return len(matches) > 0, err
	}
	info, err := path.Stat(ctx)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case err != nil && !missing:
		return nil, err
	case question.Kind == "hcat:exists":
		return !missing, nil
	case question.Kind == "fs:isDir":
		return !missing && info.IsDir(), nil
	case missing:
		return int64(-1), nil
	case question.Kind == "fs:dirSize":
		return dirSize(ctx, path, info)
	case info.IsDir():
		return int64(0), nil // as HDFS has it
	case question.Kind == "fs:blockSize":
		return path.FS.BlockSize(ctx, path.Name)
	}
	return info.Size(), nil
}

// dirSize adds up the files in a folder, but not those in folders below. Of a file, Oozie gives its size.
func dirSize(ctx context.Context, dir storage.Path, info fs.FileInfo) (int64, error) {
	if !info.IsDir() {
		return info.Size(), nil
	}
	entries, err := dir.List(ctx)
	var size int64
	for _, entry := range entries {
		if info, err := dir.Join(entry.Name()).Stat(ctx); err == nil && !info.IsDir() {
			size += info.Size()
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return size, err
}
