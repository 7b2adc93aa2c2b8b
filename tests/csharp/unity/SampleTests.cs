using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Picket;
using Picket.Sample;
using UnityEngine;
using static Check;

static class SampleTests
{
    static void Send(string message, params MonoBehaviour[] scripts)
    {
        foreach (MonoBehaviour script in scripts)
            script.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(script, null);
    }

    static void Play(PicketManager manager, double seconds)
    {
        for (int step = 0; step < seconds * 50; step++) Send("FixedUpdate", manager);
    }

    static List<string> Listen(PicketSensor sensor)
    {
        var story = new List<string>();
        sensor.awarenessChanged.AddListener(change => story.Add($"{change.Target.Get<Transform>().name} {change.To}"));
        return story;
    }

    public static void AGuardSeesAndHearsThePlayer()
    {
        var manager = new PicketManager();
        PicketSensor eyes = new PicketSensor(), ears = new PicketSensor { sense = Sense.Hearing };
        PicketSignal player = new PicketSignal(), radio = new PicketSignal { sense = Sense.Hearing };
        player.transform.name = "player";
        radio.transform.name = "radio";
        player.transform.position = radio.transform.position = new Vector3(0, 0, -1);
        List<string> seen = Listen(eyes), heard = Listen(ears);
        Physics.InTheWay.AddRange(new[] { eyes.transform, player.transform });
        Send("OnEnable", manager, eyes, ears, player, radio);
        Play(manager, 0.5);
        player.transform.position = new Vector3(0, 0, 4);
        Play(manager, 0.6);
        Physics.InTheWay.Add(new Transform());
        Play(manager, 4);
        Physics.InTheWay.Clear();
        Story("player Low, player High, player Medium, player Low, player None", seen);
        Story("radio High", heard);
        Send("OnDisable", player, manager, eyes, ears, radio);
        That(manager.World.IsDisposed, "the world is freed");
        Throws<System.InvalidOperationException>(() =>
            PicketManager.Current.Add(player.transform, null), "PicketManager");
    }

    public static void TheGizmoShowsWhereTheConeSees()
    {
        var manager = new PicketManager();
        var usual = new PicketSensor();
        var sensor = new PicketSensor { cones = new[] { new PicketSensor.Cone { fov = 20, offset = 90 } } };
        sensor.transform.eulerAngles = new Vector3(0, 90, 0);
        Send("OnDrawGizmos", sensor);
        That(Gizmos.Points.Count(point => point.z < -6) == 33, "one who faces x has -z on his right");
        PicketSignal right = new PicketSignal(), left = new PicketSignal();
        right.transform.name = "right";
        right.transform.position = Gizmos.Points[16] * 0.5f;
        left.transform.position = Gizmos.Points[16] * -0.5f;
        List<string> seen = Listen(sensor);
        Send("OnEnable", manager, usual, sensor, right, left);
        Play(manager, 1);
        Story("right High", seen);
        Send("OnDisable", manager);
    }
}
